"""The simulator: the production code in virtual time.

plan.py        the vocabulary: what a client does, and what goes wrong for it or for Docling
disk.py        a spool in memory
docling.py     Docling's timeline, its work and its losses, and its token file
network.py     the way to a remote Docling, with any proxy
servers.py     Atlas and docling-serve in memory
workers.py     scripted workers for the local pool
clients.py     a client that calls the jobs directly, and one that speaks HTTP over memory streams
visit.py       one client with one document, and all that was seen to happen to it
world.py       wires these to the real service
invariants.py  what must hold after every step, and that no deadline is late
owed.py        what a user is owed: every loss needs a reason in its world
probes.py      the rare states that the random worlds must reach
scenarios.py   draws a random world, and plays it
fuzz.py        plays many, on every core, and shrinks one that fails
mutants.py     breaks the code on purpose, to show that the random worlds notice
"""
