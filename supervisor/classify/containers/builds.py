"""What a build would make, send and be entitled to, whether it is asked of the engine or of its BuildKit."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from ...syntax import protobuf
from . import fields
from .calls import ApiCall
from .fields import Malformed, typed

# The numbers of SolveRequest's fields, from BuildKit's control.proto.
_REF, _DEFINITION, _EXPORTER, _EXPORTER_ATTRIBUTES, _FRONTEND = 1, 2, 3, 4, 6
_CACHE, _ENTITLEMENTS, _EXPORTERS = 8, 9, 13
_SOLVE_FIELDS = range(1, 14)
_CACHE_REF, _CACHE_EXPORTS = 1, 4
Output = tuple[str, dict[str, str]]  # its type and attributes


class Build(NamedTuple):
    images: list[str]
    pushed: list[str]
    rights: list[str]
    reference: str = ""
    is_led_by_client: bool = False  # It does nothing until the client calls the gateway.


def of_call(call: ApiCall) -> Build:
    try:
        listed = typed(json.loads(call.value("outputs") or "[]"), list, "outputs")
    except (ValueError, RecursionError) as error:
        raise Malformed("its outputs are not JSON") from error
    outputs = [fields.folded(each, ["Type", "Attrs"], "an output") for each in listed]
    build = _of_outputs((str(each.get("Type")), typed(each.get("Attrs"), dict, "Attrs")) for each in outputs)
    return build._replace(images=[*filter(None, call.values("t")), *build.images])


def of_solve(message: bytes) -> Build:
    """Raises ValueError for one that is malformed."""
    solve = protobuf.fields(message)
    outputs = [(protobuf.text(solve, _EXPORTER), protobuf.text_map(solve, _EXPORTER_ATTRIBUTES))]
    build = _of_outputs([*outputs, *map(_entry, solve.get(_EXPORTERS, ()))])
    cache = protobuf.fields(b"".join(solve.get(_CACHE, ())))
    build.pushed.extend(filter(None, [protobuf.text(cache, _CACHE_REF)]))
    for kind, attributes in map(_entry, cache.get(_CACHE_EXPORTS, ())):
        if kind not in fields.known()["buildkit"]["cache_exporters"]:
            build.pushed.append(attributes.get("ref", f"a build's cache, by {kind}"))
    build.rights.extend(fields.right("the entitlement", each.decode()) for each in solve.get(_ENTITLEMENTS, ()))
    build.rights.extend(f"the unknown field {number}" for number in solve if number not in _SOLVE_FIELDS)
    is_led_by_client = _DEFINITION not in solve and not protobuf.text(solve, _FRONTEND)
    return build._replace(reference=protobuf.text(solve, _REF), is_led_by_client=is_led_by_client)


def _entry(message: bytes) -> Output:
    entry = protobuf.fields(message)
    return protobuf.text(entry, 1), protobuf.text_map(entry, 2)


def _of_outputs(outputs: Iterable[Output]) -> Build:
    build = Build([], [], [])
    for kind, attributes in outputs:
        names = [name.strip() for name in str(attributes.get("name", "")).split(",") if name]
        build.images.extend(names)
        # BuildKit takes an empty value for true.
        if kind == "registry" or any(name.startswith("push") and attributes[name] != "false" for name in attributes):
            build.pushed.extend(names or ["the image that it builds"])
        elif kind and kind not in fields.known()["buildkit"]["exporters"]:
            build.rights.append(fields.right("the unknown output", kind))
    return build
