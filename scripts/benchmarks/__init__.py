"""The parts of scripts/bench: measure.py times tasks, and each other module sets some up."""
