"""`python -m embedgrid` is the `embedgrid` command."""

from embedgrid.cli import main

if __name__ == "__main__":
    main()
