"""``python -m skda`` is the ``skda`` command."""

from skda.cli import main

if __name__ == "__main__":
    main(prog_name="skda")
