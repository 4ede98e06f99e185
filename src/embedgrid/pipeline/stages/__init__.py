"""The stages of a study, each a function from a spec and input folders to an output folder."""
