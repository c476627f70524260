"""Why CUDA could not run a pack. ONNX Runtime often says only that it fell back to the CPU."""

import ctypes
import sys

import onnxruntime

CUDA = "CUDAExecutionProvider"
DRIVERS = {12: " to 525 or later", 13: " to 580 or later"}
CAUSES_BY_MESSAGE = {
    "out of memory": "The GPU has too little free memory; another process may hold it.",
    "failed to allocate": "The GPU has too little free memory; another process may hold it.",
    "no kernel image": "This build of ONNX Runtime has no code for this generation of GPU.",
    "arch_mismatch": "This build of cuDNN has no code for this generation of GPU.",
}


def diagnose_cuda_error(error: Exception) -> str:
    """Return one sentence that names the cause of `error` or, if unknown, its message."""
    if CUDA not in onnxruntime.get_available_providers():
        return "The installed ONNX Runtime is a CPU build: install onnxruntime-gpu in its place."
    needed, supported = int(onnxruntime.cuda_version.split(".")[0]), get_driver_cuda_version()
    if supported and supported < needed:
        return (
            f"The NVIDIA driver supports CUDA {supported}, and ONNX Runtime needs CUDA {needed}: "
            f"update the driver{DRIVERS.get(needed, '')}."
        )
    for fragment, cause in CAUSES_BY_MESSAGE.items():
        if fragment in str(error).lower():
            return cause
    if missing := [name for name in _list_libraries(needed) if not _can_load(name)]:
        return f"{', '.join(missing)} cannot be loaded: install the `cuda` extra."
    return str(error)


def get_driver_cuda_version() -> int | None:
    """Return the newest major version of CUDA that the driver supports."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    version = ctypes.c_int()
    return None if driver.cuDriverGetVersion(ctypes.byref(version)) else version.value // 1000


def _list_libraries(cuda: int) -> list[str]:
    versions = {"cudart": cuda, "cublas": cuda, "cudnn": 9}
    pattern = "{}64_{}.dll" if sys.platform == "win32" else "lib{}.so.{}"
    return [pattern.format(name, version) for name, version in versions.items()]


def _can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
