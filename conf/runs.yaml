# Where `embedgrid run` puts its jobs. Apart from config.yaml, because `dvc exp run -S` cannot edit a file with ${...}.
hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: multirun/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  job:
    name: embedgrid
    chdir: false
  job_logging:
    root:
      level: WARNING
  callbacks:
    job_folders:
      _target_: embedgrid.pipeline.sweep.JobFolders
