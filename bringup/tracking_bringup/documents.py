"""YAML files that users write, checked against a JSON Schema."""

import math
import re
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from tracking_util.errors import InputError

LARGEST_FILE = 100_000  # bytes
MOST_ALIASES = 20


class _Loader(yaml.SafeLoader):
    aliases = 0

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """PyYAML would silently keep only the last of two equal keys."""
        names = [str(key.value) for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if names[index] in names[:index]:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value} is given twice", problem_mark=key.start_mark
                )
        return super().construct_mapping(node, deep)

    def construct_yaml_float(self, node: yaml.ScalarNode) -> Any:
        """NaN stays text, for the schema to refuse: as a number it passes every limit."""
        value = super().construct_yaml_float(node)
        return node.value if math.isnan(value) else value

    def compose_node(self, parent: Any, index: Any) -> Any:
        """A few nested aliases can stand for gigabytes."""
        self.aliases += self.check_event(yaml.AliasEvent)
        if self.aliases > MOST_ALIASES:
            raise yaml.YAMLError(f"it has more than {MOST_ALIASES} aliases")
        return super().compose_node(parent, index)


_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_yaml_float)
# ROS reads 1e-3 as a number, and YAML 1.1 does not.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
)


def read_yaml(path: Path, schema: dict[str, Any]) -> dict[str, Any]:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is larger than the limit of {LARGEST_FILE} bytes")
    try:
        with path.open("rb") as file:
            document = yaml.load(file, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    document = {} if document is None else document
    problems = jsonschema.Draft202012Validator(schema).iter_errors(document)
    if problem := jsonschema.exceptions.best_match(problems):
        field = problem.json_path.removeprefix("$").removeprefix(".") or "top level"
        if problem.validator == "maxItems":  # its own message quotes the list, and not the limit
            raise InputError(f"{path}: {field}: the limit is {problem.validator_value} entries")
        raise InputError(f"{path}: {field}: {problem.message[-200:]}")
    return dict(document)
