// One square of a playtest's paint.
layout(location = 0) in vec3 centre;
layout(location = 1) in vec2 slope;  // The rise for each metre along X and Z.
layout(location = 2) in float paint;

uniform mat4 to_clip;
uniform vec3 eye, forward;
uniform bool orthographic;
uniform float cell_size, opacity;
uniform mat4 colors;  // A row for each paint.

flat out vec4 line_color;

void main() {
    vec2 corner = (vec2(gl_VertexID % 2, gl_VertexID / 2) - 0.5) * cell_size * 0.9;
    vec3 point = centre + vec3(corner.x, dot(corner, slope) + 0.02, corner.y);
    // Moved along the line of sight, it looks the same but is not lost in an uneven floor.
    vec3 to_eye = orthographic ? -forward : eye - point;
    point += normalize(to_eye) * min(0.2, length(to_eye) / 2.0);
    gl_Position = to_clip * vec4(point, 1.0);
    line_color = transpose(colors)[int(paint)] * vec4(1.0, 1.0, 1.0, opacity);
}
