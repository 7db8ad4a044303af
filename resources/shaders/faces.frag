#include "light.glsl"
#ifdef ART
#include "art.glsl"
#endif
uniform vec3 eye;
uniform vec3 forward;
uniform bool orthographic;
uniform float skylight;

in vec3 from_eye;
in vec3 normal;
in vec3 surface;
in vec4 vertex_color;
flat in float face_opacity;
flat in vec2 chequer_and_glow;
out vec4 color;

// Cubes of one metre, from -1 to 1, fading to 0 where they are too small to see.
float chequer() {
    vec3 blur = fwidth(surface) + 1e-5;
    vec3 wave = 0.5 - abs(fract((surface + 0.0037) * 0.5 + 0.25) * 2.0 - 1.0);
    vec3 side = clamp(2.0 * wave / blur, -1.0, 1.0);
    return side.x * side.y * side.z * (1.0 - smoothstep(0.15, 0.5, max(blur.x, max(blur.y, blur.z))));
}

void main() {
    vec3 to_eye = orthographic ? -forward : -normalize(from_eye);
    vec3 face = cross(dFdx(from_eye), dFdy(from_eye));
    face = dot(face, face) > 0.0 ? normalize(face) : to_eye;
    vec3 facing = dot(normal, normal) > 0.0 ? normalize(normal) : face;
    if (dot(facing, face) < 0.0) facing = -facing;

    float toward = max(dot(facing, to_eye), 0.0);
    float direct = max(dot(facing, sun), 0.0) * sunlight(from_eye + eye, facing);
    // The two level axes differ, so that the sides of a box can be told apart in shadow too.
    float ambient = skylight + 0.08 * facing.y + 0.05 * (facing.z * facing.z - facing.x * facing.x);
    vec3 light = vec3(0.94, 0.98, 1.08) * (ambient + 0.14 * toward) + vec3(0.58, 0.55, 0.5) * direct;
    float shine = pow(max(dot(facing, normalize(sun + to_eye)), 0.0), 48.0) * direct * 0.1;
#ifdef ART
    vec3 given_off = emissive == vec3(0.0) ? emissive : emissive * texture(emissive_map, uv).rgb;
    vec4 base = painted(vertex_color);
    vec3 lit = unlit ? base.rgb : sqrt(base.rgb * base.rgb * light + shine + given_off * given_off);
    float opacity = blending ? base.a : 1.0;
#else
    vec3 base = vertex_color.rgb * (1.0 + 0.024 * chequer() * chequer_and_glow.x);
    vec3 lit = sqrt(base * base * light + shine);
    float opacity = face_opacity, glow = chequer_and_glow.y;
    if (opacity < 1.0) {
        lit = mix(mix(lit, base, 0.5), min(base * 1.15 + 0.18, 1.0), glow);
        opacity = min(opacity * (1.0 + 0.8 * pow(1.0 - toward, 3.0) + glow) + 0.06 * glow, max(opacity, 0.7));
    }
#endif
    color = vec4(hazed(lit, length(from_eye)), opacity);
}
