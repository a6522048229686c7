"""The setup that every entry point shares: quiet libraries, and errors without a traceback."""

import ctypes
import io
import logging
import os
import platform
import sys
from collections.abc import Callable

from absl import app

from paracore.errors import InputError
from paracore.training.signals import Stopped

log = logging.getLogger("sowreap")

# The optional libraries, each with the extra that installs it.
_EXTRAS = {"apache_beam": "beam"}
_EXTRAS |= dict.fromkeys(("fastapi", "pydantic", "starlette", "uvicorn"), "web")
_EXTRAS |= dict.fromkeys(("apted", "matplotlib", "nltk", "rapidfuzz", "rouge_score"), "train")
_EXTRAS |= dict.fromkeys(("ml_collections", "optax", "tensorboardX", "tensorflow"), "train")


def _keep_freed_memory() -> None:
    """Makes glibc reuse large blocks rather than hand them back to the kernel.

    XLA allocates its scratch space anew on every call. Faulting those pages in again takes
    about a third of a training step on a CPU.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max, arena_max = -1, -4, -8
        for option, value in ((trim_threshold, 2**31 - 1), (mmap_max, 0), (arena_max, 1)):
            ctypes.CDLL(None).mallopt(option, value)


def _parse_flags(argv: list[str]) -> list[str]:
    try:
        return app.parse_flags_with_usage(argv)
    except (AttributeError, LookupError, OSError, TypeError, ValueError) as error:
        # ml_collections raises these for a missing config file or a mistyped setting.
        message = error.args[0] if isinstance(error, KeyError) else error
        sys.exit(f"error: bad --config: {' '.join(str(message).split())}")


def _drop_output() -> None:
    """Discards standard output if it cannot be flushed, since Python flushes it again at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run(main: Callable[[], None], shares_gpu: bool = True) -> None:
    """Parses the flags, calls `main` and exits with its status."""
    if shares_gpu:  # JAX would take 75% of its memory at once, and leave none for a second job.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    _keep_freed_memory()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Like files, it is UTF-8 in any locale.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")

    def guarded(argv: list[str]) -> None:
        logging.getLogger().setLevel(logging.ERROR)
        logging.getLogger("absl").setLevel(logging.ERROR)
        log.addHandler(logging.StreamHandler(sys.stderr))
        log.setLevel(logging.INFO)
        log.propagate = False
        try:
            if len(argv) > 1:
                raise InputError(f"unexpected argument {argv[1]!r}; write flags as --name=value")
            main()
            sys.stdout.flush()
        except BrokenPipeError:
            _drop_output()
            sys.exit(141)
        except (InputError, OSError) as error:
            _drop_output()
            sys.exit(f"error: {error}")
        except ModuleNotFoundError as error:
            if not (extra := _EXTRAS.get(error.name or "")):
                raise
            sys.exit(f"error: {error}; install sowreap with its extra: pip install '.[{extra}]'")
        except Stopped as stop:
            log.error("%s", stop)
            sys.exit(stop.status)
        except KeyboardInterrupt:
            log.error("interrupted")
            sys.exit(130)

    app.run(guarded, flags_parser=_parse_flags)
