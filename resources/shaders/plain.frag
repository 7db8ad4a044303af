// For the shadow map and the selection's mask, where only the shape matters.
#ifdef ART
#include "art.glsl"
in vec4 vertex_color;
#endif
out vec4 color;

void main() {
#ifdef ART
    painted(vertex_color);
#endif
    color = vec4(1.0);
}
