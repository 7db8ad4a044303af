// A model's own material: Shading in surfaces.py.
uniform sampler2D base_map;  // Multiplied by its alpha.
uniform sampler2D emissive_map;
uniform vec3 emissive;
uniform bool unlit;
uniform float alpha_cutoff;
uniform bool blending;
uniform bool hides_backs;

in vec2 uv;
flat in float handedness;

// The vertices' colour under the texture. It discards what is cut out.
vec4 painted(vec4 color) {
    vec4 texel = texture(base_map, uv);
    color *= vec4(texel.rgb / max(texel.a, 1e-3), texel.a);
    if (color.a < alpha_cutoff || (hides_backs && gl_FrontFacing != (handedness > 0.0))) discard;
    return color;
}
