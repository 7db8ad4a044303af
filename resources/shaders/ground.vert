// The plane through the origin, as one triangle over the view. A plane's depth is linear on the
// screen, so the GPU can clip away the sky and skip what solids already cover.
uniform mat4 to_clip;
uniform vec3 eye, right, up, forward;
uniform float focus, near;
uniform vec2 size;
uniform bool orthographic;
uniform vec3 plane_normal;

out vec3 start;
out vec3 heading;

void main() {
    vec2 ndc = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    vec3 across = right * ndc.x + up * ndc.y;
    start = orthographic ? eye + across * focus : eye;
    heading = orthographic ? forward : forward + across;
    // It is pushed back by two pixels, so that a floor laid at the same level hides it.
    float bias = 4.0 * length(up) / size.y, depth = 1.0;
    if (!orthographic)
        depth = 1.0 - 2.0 * near * (-heading.y * sign(eye.y) - bias) / max(abs(eye.y), 1e-6);
    else if (plane_normal.y == 1.0)
        depth = (to_clip * vec4(start + heading * (bias * focus * sign(heading.y) - start.y) / heading.y, 1.0)).z;
    gl_Position = vec4(ndc, depth, 1.0);
}
