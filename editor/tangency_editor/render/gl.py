"""Thin owners of OpenGL objects. All need their context to be current, and have a `close`."""

import ctypes
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

# The wrapped forms ask which context is current, and PyOpenGL knows only one of GLX and EGL.
from OpenGL.raw.GL.VERSION.GL_2_0 import glVertexAttribPointer
from OpenGL.raw.GL.VERSION.GL_3_0 import glVertexAttribIPointer

from tangency_editor.locations import RESOURCES


class GraphicsError(RuntimeError):
    """This machine's OpenGL cannot do what drawing needs."""


def is_software() -> bool:
    name = GL.glGetString(GL.GL_RENDERER).decode().lower()
    return any(word in name for word in ("llvmpipe", "softpipe", "swiftshader", "software"))


def _source(name: str) -> str:
    text = (RESOURCES / "shaders" / name).read_text(encoding="utf-8")
    return re.sub(r'#include "(.+)"', lambda found: _source(found[1]), text)


class Program:
    def __init__(self, vertex: str, fragment: str, *defines: str) -> None:
        self._id = GL.glCreateProgram()
        defines += ("SOFTWARE",) if is_software() else ()
        header = "#version 330 core\n" + "".join(f"#define {each}\n" for each in defines)
        for kind, name in ((GL.GL_VERTEX_SHADER, vertex), (GL.GL_FRAGMENT_SHADER, fragment)):
            shader = GL.glCreateShader(kind)
            GL.glShaderSource(shader, header + _source(name))
            GL.glCompileShader(shader)
            if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
                raise GraphicsError(f"{name}: {GL.glGetShaderInfoLog(shader).decode()}")
            GL.glAttachShader(self._id, shader)
            GL.glDeleteShader(shader)
        GL.glLinkProgram(self._id)
        if not GL.glGetProgramiv(self._id, GL.GL_LINK_STATUS):
            raise GraphicsError(f"{fragment}: {GL.glGetProgramInfoLog(self._id).decode()}")
        self._locations: dict[str, int] = {}

    def use(self, **uniforms: Any) -> None:
        """Binds it and sets uniforms: ints, bools, floats, vectors and 4x4 matrices.

        Names that the shaders lack are skipped.
        """
        GL.glUseProgram(self._id)
        for name, value in uniforms.items():
            if name not in self._locations:
                self._locations[name] = GL.glGetUniformLocation(self._id, name)
            if (location := self._locations[name]) < 0:
                continue
            if isinstance(value, int):
                GL.glUniform1i(location, value)
            elif isinstance(value, float):
                GL.glUniform1f(location, value)
            elif np.ndim(value) == 2:
                GL.glUniformMatrix4fv(location, 1, True, np.ascontiguousarray(value, np.float32))
            else:
                getattr(GL, f"glUniform{len(value)}f")(location, *value)

    def close(self) -> None:
        GL.glDeleteProgram(self._id)


class Buffer:
    def __init__(self, target: int = GL.GL_ARRAY_BUFFER) -> None:
        self.id = int(GL.glGenBuffers(1))
        self._target = target

    def bind(self) -> None:
        GL.glBindBuffer(self._target, self.id)

    def load(self, array: NDArray[Any]) -> None:
        self.bind()
        array = np.ascontiguousarray(array)
        GL.glBufferData(self._target, array.nbytes, _address(array), GL.GL_DYNAMIC_DRAW)

    def patch(self, array: NDArray[Any], start: int, stop: int) -> None:
        """Uploads rows `start` to `stop` of the array that was loaded."""
        self.bind()
        part = array[start:stop]
        GL.glBufferSubData(self._target, start * array.strides[0], part.nbytes, _address(part))

    def close(self) -> None:
        GL.glDeleteBuffers(1, [self.id])


class TextureBuffer(Buffer):
    """A buffer that shaders read by index."""

    def __init__(self, texel_format: int) -> None:
        super().__init__(GL.GL_TEXTURE_BUFFER)
        self._format = texel_format
        self._texture = int(GL.glGenTextures(1))

    def bind_to_unit(self, unit: int) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, self._texture)
        GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, self._format, self.id)

    def close(self) -> None:
        GL.glDeleteTextures([self._texture])
        super().close()


class ImageTexture:
    """Rows of red, green, blue and alpha, with mipmaps. The first row is at v = 0."""

    def __init__(
        self,
        pixels: NDArray[np.uint8],
        wrap: tuple[int, int] = (GL.GL_REPEAT, GL.GL_REPEAT),
        nearest: bool = False,
    ) -> None:
        self._texture, flat = int(GL.glGenTextures(1)), GL.GL_TEXTURE_2D
        self.bind_to_unit(0)
        pixels, (height, width, _) = np.ascontiguousarray(pixels), pixels.shape
        layout = GL.GL_RGBA, GL.GL_UNSIGNED_BYTE
        GL.glTexImage2D(flat, 0, GL.GL_RGBA8, width, height, 0, *layout, _address(pixels))
        GL.glGenerateMipmap(flat)
        settings = {
            GL.GL_TEXTURE_MIN_FILTER: GL.GL_LINEAR_MIPMAP_LINEAR,
            GL.GL_TEXTURE_MAG_FILTER: GL.GL_NEAREST if nearest else GL.GL_LINEAR,
            GL.GL_TEXTURE_WRAP_S: wrap[0],
            GL.GL_TEXTURE_WRAP_T: wrap[1],
        }
        for name, value in settings.items():
            GL.glTexParameteri(flat, name, int(value))

    def bind_to_unit(self, unit: int) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)

    def close(self) -> None:
        GL.glDeleteTextures([self._texture])


class VertexArray:
    """Binds a buffer of floats to attributes from 0 up, which have the `widths` given."""

    def __init__(self, widths: tuple[int, ...] = (), instanced: bool = False) -> None:
        self._id = int(GL.glGenVertexArrays(1))
        self.vertices = Buffer()
        self.bind()
        self.vertices.bind()
        for index, width in enumerate(widths):
            offset = ctypes.c_void_p(4 * sum(widths[:index]))
            GL.glEnableVertexAttribArray(index)
            glVertexAttribPointer(index, width, GL.GL_FLOAT, False, 4 * sum(widths), offset)
            GL.glVertexAttribDivisor(index, int(instanced))

    def bind(self) -> None:
        GL.glBindVertexArray(self._id)

    def close(self) -> None:
        GL.glDeleteVertexArrays(1, [self._id])
        self.vertices.close()


def set_integer_attribute(attribute: int, start: int) -> None:
    """Feeds an attribute from the bound buffer of 32-bit integers, from index `start`."""
    glVertexAttribIPointer(attribute, 1, GL.GL_UNSIGNED_INT, 0, ctypes.c_void_p(4 * start))


class TextureTarget:
    """A framebuffer that draws into one texture: a depth map, or else a single channel."""

    def __init__(self, depth: bool) -> None:
        self._depth = depth
        self._size = (0, 0)
        self._texture = int(GL.glGenTextures(1))
        self._framebuffer = int(GL.glGenFramebuffers(1))

    def begin(self, size: tuple[int, int]) -> None:
        """Binds and clears it."""
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        if size != self._size:
            self._allocate(size)
        GL.glViewport(0, 0, *size)
        GL.glClearColor(0, 0, 0, 0)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT if self._depth else GL.GL_COLOR_BUFFER_BIT)

    def bind_to_unit(self, unit: int) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)

    def close(self) -> None:
        GL.glDeleteFramebuffers(1, [self._framebuffer])
        GL.glDeleteTextures([self._texture])

    def _allocate(self, size: tuple[int, int]) -> None:
        self._size, flat = size, GL.GL_TEXTURE_2D
        self.bind_to_unit(0)
        settings = {
            GL.GL_TEXTURE_MIN_FILTER: GL.GL_LINEAR,
            GL.GL_TEXTURE_MAG_FILTER: GL.GL_LINEAR,
            GL.GL_TEXTURE_WRAP_S: GL.GL_CLAMP_TO_EDGE,
            GL.GL_TEXTURE_WRAP_T: GL.GL_CLAMP_TO_EDGE,
        }
        stored, given, attachment = GL.GL_R8, GL.GL_RED, GL.GL_COLOR_ATTACHMENT0
        if self._depth:
            stored, given = GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_COMPONENT
            attachment = GL.GL_DEPTH_ATTACHMENT
            settings[GL.GL_TEXTURE_COMPARE_MODE] = GL.GL_COMPARE_REF_TO_TEXTURE
            GL.glDrawBuffer(GL.GL_NONE)
            GL.glReadBuffer(GL.GL_NONE)
        GL.glTexImage2D(flat, 0, stored, *size, 0, given, GL.GL_UNSIGNED_BYTE, None)
        for name, value in settings.items():
            GL.glTexParameteri(flat, name, value)
        GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, attachment, flat, self._texture, 0)


def _address(array: NDArray[Any]) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)
