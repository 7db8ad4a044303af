uniform sampler2DShadow shadow_map;
uniform mat4 to_shadow;
uniform float shadow_texel;  // In metres; 0 with shadows off.
uniform vec3 sun;
uniform vec3 horizon;
uniform float haze;

// 1 in full sun, 0 in shadow. Shadows fade out toward the edge of the map.
float sunlight(vec3 world, vec3 facing) {
    vec3 seen = (to_shadow * vec4(world + (facing * 2.0 + sun) * shadow_texel, 1.0)).xyz;
    float edge = max(abs(seen.x), abs(seen.y));
    if (shadow_texel == 0.0 || edge > 1.0) return 1.0;
    vec3 at = vec3(seen.xy, min(seen.z, 0.999)) * 0.5 + 0.5;
#ifdef SOFTWARE
    float lit = texture(shadow_map, at);
#else
    vec3 apart = vec3(0.8 / vec2(textureSize(shadow_map, 0)), 0.0);
    vec3 across = apart * vec3(1.0, -1.0, 0.0);
    float lit = texture(shadow_map, at + apart) + texture(shadow_map, at - apart)
              + texture(shadow_map, at + across) + texture(shadow_map, at - across);
    lit /= 4.0;
#endif
    return mix(lit, 1.0, smoothstep(0.85, 1.0, edge));
}

vec3 hazed(vec3 color, float away) { return mix(horizon, color, exp(-away * haze)); }
