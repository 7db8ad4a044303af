"""Moving bodies through a step: kinematic motion, the solver's turn, and sleep."""
