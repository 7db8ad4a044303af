layout(location = 0) in vec3 position;
layout(location = 1) in vec4 rgba;

uniform mat4 to_clip;
uniform float opacity;

flat out vec4 line_color;

void main() {
    gl_Position = to_clip * vec4(position, 1.0);
    line_color = vec4(rgba.rgb, rgba.a * opacity);
}
