"""The kit that checks other implementations against this one."""
