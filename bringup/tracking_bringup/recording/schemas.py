"""Message definitions as text, with which a viewer decodes a bag without ROS."""

import importlib
from typing import Any

from rosidl_parser import definition as idl

SEPARATOR = "=" * 80
MSG_NAMES = {"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64"}


def type_name(kind: Any) -> str:
    package, folder = kind.__module__.split(".")[:2]
    return f"{package}/{folder}/{kind.__name__}"


def definition_of(kind: Any) -> str:
    """In the `ros2msg` form. It comes from the class, since events have no .msg file."""
    found: dict[str, str] = {}
    own = _fields(kind, found)
    return "".join([own, *(f"{SEPARATOR}\nMSG: {name}\n{text}" for name, text in found.items())])


def _fields(kind: Any, found: dict[str, str]) -> str:
    slots = zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True)
    return "".join(f"{_field_type(kind, slot, found)} {name}\n" for name, slot in slots)


def _field_type(owner: Any, slot: Any, found: dict[str, str]) -> str:
    """Adds the definitions of nested types to `found`."""
    if isinstance(slot, idl.AbstractNestedType):
        size = slot.size if isinstance(slot, idl.Array) else ""
        return f"{_field_type(owner, slot.value_type, found)}[{size}]"
    if isinstance(slot, idl.NamespacedType):
        name = f"{slot.namespaces[0]}/{slot.name}"
        if name not in found:
            # The parts of a service or an action are only in the module that defines it.
            package = importlib.import_module(".".join(slot.namespaces))
            module = (
                package
                if hasattr(package, slot.name)
                else importlib.import_module(owner.__module__)
            )
            found[name] = _fields(getattr(module, slot.name), found)
        return name
    if isinstance(slot, idl.BasicType):
        return MSG_NAMES.get(slot.typename, slot.typename)
    return "string"
