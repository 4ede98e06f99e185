# Where `embedgrid run` puts its jobs. Apart from config.yaml, because `dvc exp run -S` cannot edit a file with ${...}.
hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: ${hydra.runtime.cwd}/multirun/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}  # absolute, for other machines
  job:
    name: embedgrid
    chdir: false
  job_logging:
    root:
      level: WARNING
