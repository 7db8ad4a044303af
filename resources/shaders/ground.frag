// The grid, the endless ground, and the shadows that fall on them.
#include "light.glsl"
uniform float ratio;
uniform bool orthographic;
uniform vec3 plane_normal, first_axis, second_axis;
uniform vec3 first_color, second_color;
uniform vec4 ground_color;
uniform vec3 line_opacities;  // Of the fine lines, the coarse ones and the axes.
uniform float spacing;

in vec3 start;
in vec3 heading;
out vec4 color;

// Lines one pixel wide, which fade as they crowd together.
float lines(vec2 at, vec2 pixels_apart) {
    vec2 away = abs(fract(at + 0.5) - 0.5) * pixels_apart;
    vec2 ink = max(1.0 - away, 0.0) * clamp(pixels_apart * 0.09 - 0.27, 0.0, 1.0);
    return max(ink.x, ink.y);
}

vec4 over(vec4 under, vec3 ink, float opacity) { return mix(under, vec4(ink, 1.0), opacity); }

void main() {
    float slope = dot(heading, plane_normal);
    float depth = -dot(start, plane_normal) / slope;
    vec3 world = start + heading * depth;
    vec2 at = vec2(dot(world, first_axis), dot(world, second_axis)) / spacing;
    vec2 pixels_apart = 1.0 / max(fwidth(at) * ratio, 1e-9);
    float from_above = slope < 0.0 ? plane_normal.y : 0.0;

    vec4 sum = over(vec4(0.0), ground_color.rgb, ground_color.a * from_above);  // Premultiplied.
    vec2 inks = vec2(lines(at, pixels_apart), lines(at * 0.1, pixels_apart * 10.0)) * line_opacities.xy;
    sum = over(sum, vec3(0.72, 0.76, 0.82), max(inks.x, inks.y));
    vec2 on_axis = clamp(1.3 - abs(at) * pixels_apart, 0.0, 1.0) * line_opacities.z;
    sum = over(over(sum, second_color, on_axis.x), first_color, on_axis.y);
    sum = over(sum, vec3(0.0, 0.01, 0.03), 0.35 * from_above * (1.0 - sunlight(world, plane_normal)));
    float clear = orthographic ? 1.0 : smoothstep(0.004, 0.09, abs(slope));
    color = vec4(hazed(sum.rgb / max(sum.a, 1e-6), depth), sum.a * clear);
}
