"""The instanced renderer. It needs a GL context, not a widget."""
