"""Each command's options. A command imports heavy modules only when it runs."""
