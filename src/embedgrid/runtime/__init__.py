"""What every layer needs from the machine: files, threads, devices and the terminal."""
