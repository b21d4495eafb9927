"""A device that computes on the processor, but is as strict as a GPU, and records its operators.

Its tensors say that they are on `meta`, so the code under test takes its branches for a GPU.
"""

from collections import defaultdict
from contextlib import contextmanager
from functools import cache
from importlib.resources import files

import torch
import yaml
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta")
aten = torch.ops.aten
_CROSSING = (aten._to_copy.default, aten.copy_.default, aten.index.Tensor, aten.index_put_.default)


class _Held(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, real):
        held = cls._make_wrapper_subclass(
            cls, real.shape, real.stride(), real.storage_offset(), dtype=real.dtype, device=DEVICE
        )
        held.real_ = real
        return held

    @classmethod
    def __torch_dispatch__(cls, operator, *_):
        raise AssertionError(f"{operator} was used after the device was put away")

    def tolist(self):
        return self.real_.tolist()


class _Operators(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.dtypes = defaultdict(set)

    def __torch_dispatch__(self, operator, _types, args=(), kwargs=None):
        kwargs = kwargs or {}
        # Attention chooses among each device's own kernels.
        if operator is not aten.scaled_dot_product_attention.default:
            with self:
                if (parts := operator.decompose(*args, **kwargs)) is not NotImplemented:
                    return parts
        given = [t for t in tree_leaves((args, kwargs)) if isinstance(t, torch.Tensor)]
        held = {id(t.real_): t for t in given if isinstance(t, _Held)}
        wanted = kwargs.get("device")
        if not held and wanted != DEVICE:
            return operator(*args, **kwargs)
        if operator not in _CROSSING:
            assert all(isinstance(t, _Held) or not t.ndim for t in given), (
                f"{operator}: two devices"
            )
        args, kwargs = tree_map_only(_Held, lambda t: t.real_, (args, kwargs))
        result = operator(*args, **kwargs | ({"device": torch.device("cpu")} if wanted else {}))
        made = [t for t in tree_leaves(result) if isinstance(t, torch.Tensor)]
        self.dtypes[operator.name()] |= {t.dtype for t in (*held.values(), *made)}
        if wanted not in (None, DEVICE):
            return result
        return tree_map_only(torch.Tensor, lambda t: held.get(id(t), _Held(t)), result)


class _Constructors(TorchFunctionMode):
    """These skip the dispatcher for `meta`, as it holds no data."""

    def __torch_function__(self, function, _types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function is torch.Tensor.new_tensor:
            like, function, args = args[0], torch.tensor, args[1:]
            kwargs = {"dtype": like.dtype, "device": like.device} | kwargs
        if function in (torch.tensor, torch.as_tensor) and str(kwargs.get("device")) == "meta":
            data = args[0].real_ if isinstance(args[0], _Held) else args[0]
            return function(data, **kwargs | {"device": "cpu"}).to(DEVICE)
        if function in (torch.Tensor.__getitem__, torch.Tensor.__setitem__):
            index = args[1] if isinstance(args[1], tuple) else (args[1],)
            index = tuple(torch.tensor(part) if isinstance(part, list) else part for part in index)
            values = [torch.as_tensor(v, dtype=args[0].dtype) for v in args[2:]]
            args = (args[0], index, *values)
        return function(*args, **kwargs)


@contextmanager
def pretend_gpu():
    """Yields the dtypes that each operator meets on `DEVICE`."""
    with torch.inference_mode(), _Constructors(), _Operators() as operators:
        yield operators.dtypes


@cache
def _declared():
    """The table from which the installed PyTorch generates every platform's dispatcher."""
    table = files("torchgen") / "packaged/ATen/native/native_functions.yaml"
    return {
        row["func"].split("(")[0]: row for row in yaml.load(table.read_text(), yaml.CSafeLoader)
    }


def has_kernel(operator, backend):
    row = _declared().get(operator.removeprefix("aten::"))
    if row is None:
        return False
    if delegate := row.get("structured_delegate"):
        return has_kernel(delegate, backend)
    if "dispatch" not in row and "ufunc_inner_loop" not in row:
        return True  # made of other operators
    keys = {key for keys in row.get("dispatch", ()) for key in keys.split(", ")}
    keys |= {"CUDA"} if "ufunc_inner_loop" in row else set()
    return backend in keys or any(
        key.startswith("Composite") and "Nested" not in key for key in keys
    )
