"""What the user does in the window: the mouse, and the keys that stop the clock or save the picture."""

from time import monotonic
from typing import Any

import glfw

KEYS = "Space pauses, the right arrow steps, S saves the picture, and Escape closes the window."


class Controls:
    def __init__(self, window: Any, time: float, step: float) -> None:
        self.window, self.time, self.step = window, time, step
        self.paused = self.wants_saving = False
        self.steps = 0  # Those asked for while paused.
        self.last_tick: float | None = None
        self.position = self.click = (0.0, 0.0)
        self.pressed = self.just_clicked = False
        glfw.set_key_callback(window, self.on_key)
        glfw.set_mouse_button_callback(window, self.on_button)
        glfw.set_cursor_pos_callback(window, self.on_move)

    def on_key(self, _window: object, key: int, _code: int, action: int, _modifiers: int) -> None:
        if key == glfw.KEY_RIGHT and action != glfw.RELEASE:
            self.paused, self.steps = True, self.steps + (action == glfw.PRESS or not self.steps)
        elif action == glfw.PRESS and key == glfw.KEY_SPACE:
            self.paused = not self.paused
        elif action == glfw.PRESS and key == glfw.KEY_S:
            self.wants_saving = True
        elif key == glfw.KEY_ESCAPE:
            glfw.set_window_should_close(self.window, True)

    def on_button(self, _window: object, button: int, action: int, _modifiers: int) -> None:
        if button == glfw.MOUSE_BUTTON_LEFT:
            self.pressed = action == glfw.PRESS
            if self.pressed:
                self.on_move(None, *glfw.get_cursor_pos(self.window))
                self.click, self.just_clicked = self.position, True

    def on_move(self, _window: object, x: float, y: float) -> None:
        """A window counts from the top, and on some screens in units of several pixels."""
        if self.pressed:
            (width, height), (columns, rows) = (
                glfw.get_window_size(self.window),
                glfw.get_framebuffer_size(self.window),
            )
            self.position = x * columns / width, (height - y) * rows / height

    def mouse(self, due: bool) -> tuple[float, float, float, float]:
        """Return Shadertoy's `iMouse`. A click counts for the next frame that is `due`, even if it is over by then."""
        (x, y), clicked = self.click, self.just_clicked
        self.just_clicked &= not due
        return *self.position, x if self.pressed or clicked else -x, y if clicked else -y

    def tick(self) -> bool:
        """Move `time` on, and tell whether a new frame is due."""
        now = monotonic()
        last, self.last_tick = self.last_tick or now, None if self.paused else now
        if not self.paused:
            self.time += now - last
        elif self.steps:
            self.time, self.steps = self.time + self.step, self.steps - 1
        else:
            return False
        return True
