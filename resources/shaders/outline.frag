// A line just outside the mask of the selection.
uniform sampler2D mask;
uniform vec2 size;
uniform vec3 color;

in vec2 spot;
out vec4 painted;

void main() {
    vec2 at = spot * 0.5 + 0.5;
    vec2 one = vec2(2.1, 0.9) / size, other = vec2(-0.9, 2.1) / size;
    float near = texture(mask, at + one).r + texture(mask, at - one).r
               + texture(mask, at + other).r + texture(mask, at - other).r;
    painted = vec4(color, min(near, 1.0) * (1.0 - texture(mask, at).r));
}
