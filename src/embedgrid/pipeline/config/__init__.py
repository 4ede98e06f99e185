"""From params.yaml and conf/, through Hydra, to the spec of each stage."""
