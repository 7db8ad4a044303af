uniform float ratio;

noperspective in vec2 along_and_across;
flat in vec2 length_and_radius;
flat in vec4 line_color;
out vec4 color;

void main() {
    vec2 nearest = vec2(clamp(along_and_across.x, 0.0, length_and_radius.x), 0.0);
    float inside = length_and_radius.y - distance(along_and_across, nearest);
    color = vec4(line_color.rgb, line_color.a * clamp(inside * ratio + 0.5, 0.0, 1.0));
}
