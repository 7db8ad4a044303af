// A line just outside the mask of the selection.
uniform sampler2D mask;
uniform vec2 size;
uniform vec3 color;

in vec2 ndc;
out vec4 outline_color;

void main() {
    vec2 at = ndc * 0.5 + 0.5;
    vec2 one = vec2(2.1, 0.9) / size, other = vec2(-0.9, 2.1) / size;
    float near = texture(mask, at + one).r + texture(mask, at - one).r
               + texture(mask, at + other).r + texture(mask, at - other).r;
    outline_color = vec4(color, min(near, 1.0) * (1.0 - texture(mask, at).r));
}
