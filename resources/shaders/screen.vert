// One triangle that covers the view, as far away as can be.
out vec2 spot;  // From -1 to 1.

void main() {
    spot = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    gl_Position = vec4(spot, 1.0, 1.0);
}
