"""Start the nodes at power-on, as a systemd user service. The robot waits for a press or a goal."""

import argparse
import json
import os
import secrets
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tracking_bringup.arguments import add_options, as_options
from tracking_bringup.description import Arguments, describe, namespace_of, parameter_values
from tracking_bringup.parameter_values import settings_from
from tracking_bringup.robot import supervise
from tracking_bringup.unit_file import MARK, unit_text
from tracking_util.commands import exit_status
from tracking_util.errors import InputError
from tracking_util.files import replacing
from tracking_util.results import add_overwrite_option, begins_with, check_outputs
from tracking_util.settings import settings_of
from turtlebot_tracking.console.access import invitation, outward_addresses
from turtlebot_tracking.console.settings import TOKEN_FILE_VARIABLE, ConsoleSettings

PROJECT = "turtlebot-follower"
OPTIONS = [name for name, _ in settings_of(Arguments) if name != "rviz"]


def _user_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


@dataclass(frozen=True)
class Service:
    """There is one for each namespace."""

    namespace: str

    @property
    def name(self) -> str:
        return "-".join([PROJECT, *filter(None, self.namespace.split("/"))]) + ".service"

    @property
    def unit(self) -> Path:
        return _user_folder("XDG_CONFIG_HOME", ".config") / "systemd" / "user" / self.name

    @property
    def folder(self) -> Path:
        return _user_folder("XDG_STATE_HOME", ".local/state") / PROJECT / self.unit.stem

    def token(self, *, renew: bool = False) -> Path:
        """The file, which only this user can read."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.folder / "token"
        if renew or not (path.is_file() and path.read_bytes().strip()):
            with replacing(path) as partial:
                partial.touch(mode=0o600)
                partial.write_text(secrets.token_urlsafe(16))
        path.chmod(0o600)
        return path

    def note_page(self, args: Arguments) -> None:
        """For `link`, which is not given the options."""
        page = settings_from(ConsoleSettings, parameter_values(args)["console"])
        has_page = page.page and args.part in ("all", "base")
        place = {"port": page.port, "open_to_lan": page.open_to_lan} if has_page else {}
        self.token()
        with replacing(self.folder / "page.json") as partial:
            partial.write_text(json.dumps(place))

    def links(self) -> str:
        place = json.loads((self.folder / "page.json").read_text())
        token = self.token().read_text().strip()
        return invitation(token=token, **place) if place else "This service has no page.\n"


def _call(*command: str) -> str:
    """Why it failed; empty if it did not."""
    if not shutil.which(command[0]):
        return f"this machine has no {command[0]}"
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    return f"`{' '.join(command)}` failed: {done.stderr.strip()}" if done.returncode else ""


def _systemctl(*steps: list[str]) -> str:
    return next(filter(None, (_call("systemctl", "--user", *step) for step in steps)), "")


def install(service: Service, args: Arguments, *, overwrite: bool) -> None:
    notices = describe(args).notices  # a mistake is named now, and not in the journal
    check_outputs([service.unit], begins_with(MARK), overwrite=overwrite)
    command = [sys.executable, "-m", "tracking_bringup.service", "run", *as_options(args)]
    service.note_page(args)
    with replacing(service.unit) as partial:
        partial.write_text(unit_text(command, os.getcwd(), os.environ))
    steps = ["daemon-reload"], ["enable", service.name], ["restart", service.name]
    if failure := _systemctl(*steps):
        raise InputError(f"{service.unit} was written, but it was not started: {failure}")
    if failure := _call("loginctl", "--no-ask-password", "enable-linger"):
        notices.append(
            f"It starts only when you log in, because {failure}\n"
            "To start it at power-on, run: sudo loginctl enable-linger $USER"
        )
    print(service.links(), end="")
    print(*notices, f"Installed. Its log: journalctl --user -fu {service.name}", sep="\n")


def remove(service: Service) -> None:
    if not (service.unit.is_file() and begins_with(MARK)(service.unit)):
        raise InputError(f"no service of ours is installed as {service.unit}")
    if failure := _systemctl(["disable", "--now", service.name]):
        raise InputError(f"the service may still be running, so it is kept: {failure}")
    service.unit.unlink()
    shutil.rmtree(service.folder, ignore_errors=True)
    _systemctl(["daemon-reload"])
    print(f"Removed {service.name}, and its link")


def link(service: Service, *, renew: bool) -> None:
    if not (service.folder / "page.json").is_file():
        raise InputError(f"{service.name} is not installed; run `./run service install`")
    service.token(renew=renew)
    print(service.links(), end="")


def run(service: Service, args: Arguments) -> None:
    description, known = describe(args), set(outward_addresses())
    service.note_page(args)
    description.environment[TOKEN_FILE_VARIABLE] = str(service.token())

    def has_new_address() -> bool:
        """DDS uses only the interfaces that were up when a node started."""
        if new := set() if description.is_confined else set(outward_addresses()) - known:
            known.update(new)
            print(f"this machine is now at {', '.join(new)}; restarting the nodes", file=sys.stderr)
        return bool(new)

    supervise(description, has_new_address)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("./run service", description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    for name, summary, options in (
        ("install", "install and start it, with the options of `./run robot`", OPTIONS),
        ("remove", "stop it and remove it, with its link", ["namespace"]),
        ("link", "show the page's link, which lasts", ["namespace"]),
        ("run", "what the service runs; also for another init system", OPTIONS),
    ):
        add_options(actions.add_parser(name, help=summary, description=summary), options)
    add_overwrite_option(actions.choices["install"])
    actions.choices["link"].add_argument(
        "--renew", action="store_true", help="make a new one, and shut out the old one at once"
    )
    return parser


def main() -> None:
    given = _parser().parse_args()
    args = Arguments(**{name: value for name, value in vars(given).items() if name in OPTIONS})

    def act() -> None:
        service = Service(namespace_of(args))
        match given.action:
            case "install":
                install(service, args, overwrite=given.overwrite)
            case "remove":
                remove(service)
            case "link":
                link(service, renew=given.renew)
            case _:
                run(service, args)

    sys.exit(exit_status(act))


if __name__ == "__main__":
    main()
