"""Runs moto on a free loopback port, at a fraction of its usual cost.

It also serves botocore's description of each API, without the prose, under /_models/.
"""

import functools
import gc
import json
import logging
import re
import threading
from collections.abc import Callable, Iterable
from typing import Any

# Start-up makes millions of objects and frees none.
gc.disable()

MODELS = "/_models/"
KEPT_POLICIES = re.compile("ROSA|EKS|EC2ContainerRegistry|SSMManagedInstance|ReadOnlyAccess$")
FILTER_NAME = re.compile(r"<li>\s*<p>\s*<code>([^<]+)</code>")


def patch(owner: Any, name: str, value: Any) -> None:
    """Fails if a new release of moto has no such attribute."""
    getattr(owner, name)
    setattr(owner, name, value)


def skip_instance_offerings() -> None:
    """They are read for every zone of every region when EC2 is imported."""
    from moto.utilities import utils

    load = utils.load_resource

    def load_resource(package: str, resource: str) -> Any:
        return [] if "instance_type_offerings" in resource else load(package, resource)

    patch(utils, "load_resource", load_resource)


def remember_reflection() -> None:
    """Each request would inspect its handler and resolve its shapes, and each field its aliases."""
    from moto.core import model, responses, serialize

    for owner, name in [
        (responses, "method_names_from_class"),
        (model.ServiceModel, "operation_model"),
    ]:
        patch(owner, name, functools.cache(getattr(owner, name)))
    picker = serialize.XFormedAttributePicker
    possible_keys = picker.get_possible_keys
    known: dict[tuple[type, Any, str], list[str]] = {}

    def get_possible_keys(self: Any, context: Any) -> list[str]:
        key = (type(context.obj), context.shape, context.key)
        if key not in known:
            known[key] = list(dict.fromkeys(possible_keys(self, context)))
        return known[key]

    patch(picker, "get_possible_keys", get_possible_keys)


def lighten_accounts() -> None:
    """Every managed policy would be copied into every partition of every account."""
    from moto.ec2.models.core import TaggedEC2Resource
    from moto.iam import models as iam
    from moto.iam.aws_managed_policies import aws_managed_policies_data

    policies = json.loads(aws_managed_policies_data)
    kept = {
        name: policy
        for name, policy in policies.items()
        if KEPT_POLICIES.match(name.removeprefix("Amazon"))
    }
    patch(iam, "aws_managed_policies_data", json.dumps(kept))

    def get_account_id_from(key: str) -> str:
        for account, partitions in list(iam.iam_backends.items()):
            if any(key in backend.access_keys for backend in partitions.values()):
                return str(account)
        return "123456789012"

    def get_tags(self: Any) -> list[dict[str, str]]:
        tags = self.ec2_backend.tags.get(self.id, {})
        return [{"key": key, "value": value} for key, value in tags.items()]

    patch(iam, "get_account_id_from", get_account_id_from)
    patch(TaggedEC2Resource, "get_tags", get_tags)


@functools.cache
def mend_stacks() -> None:
    """moto would fail to delete a stack that has a route table, and refuse to update only tags."""
    from moto.cloudformation.responses import CloudFormationResponse
    from moto.ec2.models import route_tables

    def delete(self: Any, *_: Any) -> None:
        self.ec2_backend.route_tables.pop(self.id)

    route_table: Any = route_tables.RouteTable
    route_table.delete = delete
    patch(CloudFormationResponse, "_validate_different_update", lambda *_: None)


@functools.cache
def mend_buckets() -> None:
    """moto would apply a policy's Deny whatever its condition. Policies are stored, not applied."""
    from moto.iam.access_control import PermissionResult
    from moto.s3.models import FakeBucket

    patch(FakeBucket, "get_permission", lambda *_: PermissionResult.NEUTRAL)


def model_of(service: str) -> bytes:
    from moto.core.utils import get_pagination_model, get_service_model

    def without_prose(node: Any, name: str = "") -> Any:
        if not isinstance(node, dict):
            return node
        kept = {k: without_prose(v, k) for k, v in node.items() if k != "documentation"}
        if name in ("Filter", "Filters") and "shape" in node:
            kept["filters"] = FILTER_NAME.findall(node.get("documentation", ""))
        return kept

    model = without_prose(get_service_model(service)._service_description)
    return json.dumps(model | {"pagination": get_pagination_model(service)}).encode()


def main() -> None:
    skip_instance_offerings()
    remember_reflection()
    lighten_accounts()

    from moto.moto_server import werkzeug_app
    from werkzeug.serving import make_server

    moto = werkzeug_app.DomainDispatcherApplication(werkzeug_app.create_backend_app)
    # moto's state is not safe between threads, and they would only contend for the interpreter.
    one_at_a_time = threading.Lock()

    def serve(environ: dict[str, Any], start: Callable[..., Any]) -> Iterable[bytes]:
        with one_at_a_time:
            if environ["PATH_INFO"].startswith(MODELS):
                start("200 OK", [("Content-Type", "application/json")])
                return [model_of(environ["PATH_INFO"].removeprefix(MODELS))]
            signature = environ.get("HTTP_AUTHORIZATION", "")
            if "/cloudformation/" in signature:
                mend_stacks()
            elif "/s3/" in signature:
                mend_buckets()
            reply: Iterable[bytes] = moto(environ, start)
            return reply

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, serve, threaded=True)
    gc.freeze()
    gc.set_threshold(100_000, 50, 100)
    gc.enable()
    print(f"Running on http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


main()
