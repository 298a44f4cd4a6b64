"""What commands tell the user, on standard error: notes, warnings, and one line for a mistake."""

import atexit
import gc
import logging
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import click

from skda.io import FilePath, InputError, InputWarning

_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU")  # Windows has only the first


class MistakeError(click.ClickException):
    """Something that the user can put right."""

    exit_code = 2


def be_quiet() -> None:
    """Show no notes, progress or library notices for the rest of this command."""
    context, logger = click.get_current_context(), logging.getLogger("skda")
    context.meta["skda.quiet"] = True
    context.call_on_close(partial(logger.setLevel, logger.level))
    logger.setLevel(logging.ERROR)


def note(message: str) -> None:
    """Say what is going on, unless --quiet was given."""
    if not click.get_current_context().meta.get("skda.quiet"):
        click.echo(message, err=True)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Unwind on a kill or a closed terminal, so that a half-written temporary file is removed."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in filter(None, (getattr(signal, name, None) for name in _ENDING_SIGNALS)):
                if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                    before = signal.signal(number, lambda number, _: sys.exit(128 + number))
                    restore.callback(signal.signal, number, before)
        yield


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Imports and rows make many objects but few cycles, so frequent searches only cost time."""
    before = gc.get_threshold()
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)  # the search at exit alone is a tenth of a short command
    try:
        yield
    finally:
        gc.set_threshold(*before)


class FriendlyGroup(click.Group):
    """Turns the library's errors into one message each, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _exiting_on_signals(), _collecting_seldom(), warnings.catch_warnings():
                warnings.simplefilter("always", InputWarning)
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ValueError, ImportError) as error:
            raise MistakeError(str(error)) from None
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            remedy = "Check the path and the free space."
            raise MistakeError(f"{place}{error.strerror or error}. {remedy}") from None
        except MemoryError:
            raise click.ClickException("Out of memory. Try a part of the data.") from None
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(128 + signal.SIGINT)


@contextmanager
def working_on(path: FilePath) -> Iterator[None]:
    """Show the library's progress bars on a terminal, and name a file in its errors."""
    from skda._progress import show_progress

    quiet = click.get_current_context().meta.get("skda.quiet")
    try:
        with show_progress(sys.stderr.isatty() and not quiet):
            yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(path, str(error)) from None
