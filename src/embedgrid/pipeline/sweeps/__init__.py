"""`embedgrid run`: single jobs and sweeps, through Hydra."""
