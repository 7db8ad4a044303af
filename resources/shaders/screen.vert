// One triangle that covers the view, on the far plane.
out vec2 ndc;  // From -1 to 1.

void main() {
    ndc = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    gl_Position = vec4(ndc, 1.0, 1.0);
}
