"""An OpenGL context with no window and no display, through EGL."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_int, c_void_p
from ctypes.util import find_library

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from tangency_editor.render.gl import GraphicsError, is_software

_PLATFORM_DEVICE, _PLATFORM_SURFACELESS = 0x313F, 0x31DD
_OPENGL_API = 0x30A2
_CORE_3_3 = (c_int * 7)(0x3098, 3, 0x30FB, 3, 0x30FD, 1, 0x3038)
"""EGL attributes: major version 3, minor version 3, the core profile, and the end mark."""


@contextmanager
def headless_context() -> Iterator[None]:
    """Makes a 3.3 core context current in this thread, on a graphics card if there is one."""
    try:
        egl = ctypes.CDLL(find_library("EGL") or "libEGL.so.1")
    except OSError:
        raise GraphicsError("drawing with no window needs EGL (libegl1 on Debian)") from None
    for name in ("eglGetProcAddress", "eglGetPlatformDisplay", "eglCreateContext"):
        getattr(egl, name).restype = c_void_p
    for display in _displays(egl):
        if not (egl.eglInitialize(display, None, None) and egl.eglBindAPI(_OPENGL_API)):
            continue
        context = c_void_p(egl.eglCreateContext(display, None, None, _CORE_3_3))
        if context and egl.eglMakeCurrent(display, None, None, context):
            try:
                yield
            finally:
                egl.eglMakeCurrent(display, None, None, None)
                egl.eglDestroyContext(display, context)
            return
    raise GraphicsError("EGL offers no OpenGL 3.3 context (libgl1-mesa-dri on Debian has one)")


def _displays(egl: ctypes.CDLL) -> Iterator[c_void_p]:
    devices, count = (c_void_p * 16)(), c_int(0)
    if address := egl.eglGetProcAddress(b"eglQueryDevicesEXT"):
        query = ctypes.CFUNCTYPE(c_int, c_int, c_void_p, c_void_p)(address)
        query(len(devices), devices, byref(count))
    for device in devices[: count.value]:
        yield c_void_p(egl.eglGetPlatformDisplay(_PLATFORM_DEVICE, c_void_p(device), None))
    yield c_void_p(egl.eglGetPlatformDisplay(_PLATFORM_SURFACELESS, None, None))


class OffscreenTarget:
    """A framebuffer to draw into and read back. It is bound from the start."""

    def __init__(self, width: int, height: int, samples: int | None = None) -> None:
        self._size = width, height
        self._renderbuffers: list[int] = []
        self._plain = self._framebuffer(0)
        self._drawn = self._framebuffer((0 if is_software() else 4) if samples is None else samples)

    def pixels(self) -> NDArray[np.uint8]:
        """Rows from the top, of red, green and blue."""
        width, height = self._size
        whole = (0, 0, width, height)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, self._plain)
        GL.glBlitFramebuffer(*whole, *whole, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._plain)
        data = GL.glReadPixels(*whole, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._drawn)
        return np.frombuffer(data, np.uint8).reshape(height, width, 4)[::-1, :, :3]

    def close(self) -> None:
        GL.glDeleteFramebuffers(2, [self._plain, self._drawn])
        GL.glDeleteRenderbuffers(len(self._renderbuffers), self._renderbuffers)

    def _framebuffer(self, samples: int) -> int:
        framebuffer, kind = int(GL.glGenFramebuffers(1)), GL.GL_RENDERBUFFER
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        for stored, attachment in (
            (GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0),
            (GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT),
        ):
            self._renderbuffers.append(int(GL.glGenRenderbuffers(1)))
            GL.glBindRenderbuffer(kind, self._renderbuffers[-1])
            GL.glRenderbufferStorageMultisample(kind, samples, stored, *self._size)
            GL.glFramebufferRenderbuffer(
                GL.GL_FRAMEBUFFER, attachment, kind, self._renderbuffers[-1]
            )
        return framebuffer
