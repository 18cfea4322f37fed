"""Speed, and nothing else. Skip this package when reading for the mathematics.

A step of a recursion over a few states is so little arithmetic that nearly all its time goes on
Python's overhead. The cure is fewer, larger steps. So this layer arranges many sequences side by
side, calls the functions of `forward_backward`, `viterbi` and `baum_welch` on all of them at once,
and hands back what those would have given one sequence at a time.

    padding     sequences of unequal length as rectangular batches
    windows     a long sequence as a batch of overlapping windows
    inference   likelihoods, posteriors and best paths of a batch
    training    Baum-Welch for a stack of models
"""
