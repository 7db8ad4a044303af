// The plane through the origin: the grid, the endless ground, and the shadows that fall on them.
#include "light.glsl"
uniform mat4 to_clip;
uniform vec3 eye, right, up, forward;
uniform float focus;
uniform vec2 size;
uniform float ratio;
uniform bool orthographic, solid, grid;
uniform int normal_axis;

in vec2 spot;
out vec4 color;

const vec3 AXIS_COLORS[3] = vec3[](vec3(0.94, 0.32, 0.31), vec3(0.55, 0.86, 0.29), vec3(0.29, 0.56, 0.97));

// Lines one pixel wide, which fade as they crowd together.
float lines(vec2 at, vec2 pixel, float spacing) {
    vec2 apart = abs(fract(at / spacing + 0.5) - 0.5) * spacing / pixel;
    vec2 ink = clamp(1.0 - apart, 0.0, 1.0) * smoothstep(3.0, 14.0, spacing / pixel);
    return max(ink.x, ink.y);
}

vec4 over(vec4 under, vec3 ink, float opacity) { return mix(under, vec4(ink, 1.0), opacity); }

void main() {
    vec3 across = right * spot.x + up * spot.y;
    vec3 start = orthographic ? eye + across * focus : eye;
    vec3 heading = orthographic ? forward : forward + across;
    float depth = -start[normal_axis] / heading[normal_axis];
    vec3 world = start + heading * depth;
    int first = (normal_axis + 1) % 3, second = (normal_axis + 2) % 3;
    vec2 at = vec2(world[first], world[second]);
    vec2 pixel = max(fwidth(at) * ratio, 1e-9);
    if (abs(heading[normal_axis]) < 1e-6 || (depth <= 0.0 && !orthographic)) discard;

    // It gives way by two pixels, so that a floor laid at the same level hides it.
    float give = 4.0 * length(up) / size.y * (orthographic ? focus : depth);
    vec4 clip = to_clip * vec4(world + heading * give / abs(heading[normal_axis]), 1.0);
    gl_FragDepth = normal_axis == 1 ? clamp(clip.z / clip.w * 0.5 + 0.5, 0.0, 1.0) : 1.0;

    vec4 sum = vec4(0.0);  // Premultiplied.
    bool from_above = normal_axis == 1 && heading.y < 0.0;
    if (solid && from_above) {
        vec3 earth = haze > 0.0 ? vec3(0.5, 0.56, 0.5) : vec3(0.27, 0.3, 0.31);
        sum = over(sum, earth * (1.0 - 0.07 * lines(at, pixel, 1.0)), haze > 0.0 ? 1.0 : 0.9);
    }
    if (grid) {
        float level = log(max(focus, abs(eye[normal_axis])) / 3.0) / log(10.0);
        float spacing = pow(10.0, floor(level));
        float fine = lines(at, pixel, spacing) * (1.0 - fract(level) * fract(level));
        float coarse = lines(at, pixel, spacing * 10.0);
        sum = over(sum, vec3(0.72, 0.76, 0.82), max(fine * 0.16, coarse * 0.26));
        vec2 on_axis = clamp(1.3 - abs(at) / pixel, 0.0, 1.0) * 0.7;
        sum = over(over(sum, AXIS_COLORS[second], on_axis.x), AXIS_COLORS[first], on_axis.y);
    }
    if (from_above) sum = over(sum, vec3(0.0, 0.01, 0.03), 0.35 * (1.0 - sunlight(world, vec3(0.0, 1.0, 0.0))));
    float clear = orthographic ? 1.0 : smoothstep(0.0, 0.08, abs(normalize(heading)[normal_axis]));
    color = vec4(hazed(sum.rgb / max(sum.a, 1e-6), depth), sum.a * clear);
}
