"""The production job code in virtual time.

plan.py        the vocabulary: what a client does, and what goes wrong for it
fakes.py       a spool and a Docling in memory, which act out the plans
world.py       runs plans against the real jobs
invariants.py  what must hold after every step of every task
fuzz.py        random worlds, by Hypothesis
mutants.py     breaks the job code on purpose, to show that the harness notices
"""
