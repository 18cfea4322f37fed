// The forward algorithm in JavaScript: `refimpl verify -- node docs/examples/forward.js`.

function logSumExp(terms) {
  const peak = Math.max(...terms);
  if (peak === -Infinity) return peak;
  return peak + Math.log(terms.reduce((sum, term) => sum + Math.exp(term - peak), 0));
}

const operations = {
  hmm_log_likelihood({ start, transition, log_emissions: [first, ...rest] }) {
    let alpha = start.map((chance, j) => Math.log(chance) + first[j]);
    for (const frame of rest) {
      const into = (j) => alpha.map((before, i) => before + Math.log(transition[i][j]));
      alpha = frame.map((emission, j) => logSumExp(into(j)) + emission);
    }
    return logSumExp(alpha);
  },
  list: () => ["hmm_log_likelihood"],
};

// JSON has no infinity, so it travels as a string.
const read = (_, value) => (value === "-inf" ? -Infinity : value);
const write = (_, value) => (value === -Infinity ? "-inf" : value);

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line, read);
  const result = operations[request.operation](request.arguments);
  console.log(JSON.stringify({ id: request.id, result }, write));
});
