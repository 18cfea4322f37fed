"""The kit that checks other implementations against this one. Its front door is `checking`.

operations/    what is checked: each step's conventions and cases
mistakes/      how people get those steps wrong, as code that can be run
comparison     whether two answers agree
candidates     the code under test, reached through `wire` and, for Python, `host` and `loading`
diagnosis      which mistake gives the same wrong numbers, and the smallest input that shows them
clues          what is still right, when no mistake can be named
reports        the findings on one candidate, and how they are printed
marking        a whole class: its files, its table and its feedback
vectors        the cases as JSON files
pages          the starter file and the reference page
"""
