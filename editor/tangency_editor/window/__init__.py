"""The main window, the commands in its menus, and the stand-alone player."""
