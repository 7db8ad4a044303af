// For the shadow map and the selection's mask, where only the shape matters.
out vec4 color;

void main() { color = vec4(1.0); }
