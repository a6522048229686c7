"""Serves the writing page and POST /paraphrase: serve [--port=8000]."""

import socket

import uvicorn
from absl import flags

from paracore.errors import InputError
from sowreap.web import app
from sowreap_cli import cli, model_flags, search_flags

flags.adopt_module_key_flags(model_flags)
flags.adopt_module_key_flags(search_flags)
_HOST = flags.DEFINE_string("host", "127.0.0.1", "Any other lets other machines in, with no login.")
_PORT = flags.DEFINE_integer("port", 8000, "0 picks a free one.", lower_bound=0, upper_bound=65535)
_QUEUE = flags.DEFINE_integer("queue", 8, "How many requests may wait.", lower_bound=0)


def main() -> None:
    host, is_six = _HOST.value, ":" in _HOST.value
    try:
        family = socket.AF_INET6 if is_six else socket.AF_INET
        listener = socket.create_server((host, _PORT.value), family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {_PORT.value}: {error.strerror}"
        ) from error
    paraphraser = model_flags.load()
    paraphraser.tools.load_all()
    routes = app.create_app(
        paraphraser, search_flags.options(), _QUEUE.value, is_local=host in app.LOOPBACK
    )
    print(f"http://{f'[{host}]' if is_six else host}:{listener.getsockname()[1]}/", flush=True)
    uvicorn.Server(uvicorn.Config(routes, log_level="warning")).run([listener])


if __name__ == "__main__":
    cli.run(main)
