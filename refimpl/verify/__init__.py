"""The kit that checks other implementations against this one. Its front door is `checking`.

operations/    what is checked: each step's conventions, cases and known mistakes
comparison     whether two answers agree
candidates     the code under test, reached through `wire` and, for Python, `host`
diagnosis      what a failure has in common with a known mistake, and its smallest input
verdicts       the findings, and how they are printed
vectors        the cases as JSON files
pages          the starter file and the reference page
"""
