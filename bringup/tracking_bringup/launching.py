"""The description as launch_ros actions."""

from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction
from launch_ros.actions import Node

from launch import LaunchContext
from tracking_bringup.description import Arguments, describe
from tracking_util.settings import build, settings_of

TRUTH = {"true": True, "True": True, "false": False, "False": False}


def robot_actions(**fixed: Any) -> list[Any]:
    """A launch argument for each of `Arguments` that is not `fixed`, then the processes."""
    free = {name: item for name, item in settings_of(Arguments) if name not in fixed}

    def processes(context: LaunchContext) -> list[Any]:
        given = {name: context.launch_configurations[name] for name in free}
        switches = {
            n: TRUTH[given[n]] for n, item in free.items() if isinstance(item.default, bool)
        }
        description = describe(build(Arguments, given | switches | fixed))
        description.claim()
        nodes = [
            Node(
                package=process.package,
                executable=process.executable,
                arguments=process.arguments,
                additional_env=description.environment,
                respawn=process.package != "rviz2",
                respawn_delay=1.0,
                output="screen",
            )
            for process in description.processes
        ]
        return [*(LogInfo(msg=notice) for notice in description.notices), *nodes]

    declarations = [
        DeclareLaunchArgument(
            name,
            default_value=str(item.default),
            description=item.description,
            choices=list(TRUTH if isinstance(item.default, bool) else item.choices) or None,
        )
        for name, item in free.items()
    ]
    return [*declarations, OpaqueFunction(function=processes)]
