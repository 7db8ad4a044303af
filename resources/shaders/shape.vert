// One vertex of one instance. The instance's record and its material are fetched by number.
layout(location = 0) in vec4 position_and_lift;
layout(location = 1) in vec3 model_normal;
layout(location = 2) in vec4 model_color;
layout(location = 3) in vec2 model_uv;
layout(location = 4) in uint row;

uniform usamplerBuffer instances;  // RECORD in instance_table.py
uniform samplerBuffer materials;   // Material in palette.py
uniform int sorted_at;             // An instance changed since this revision is in another list.
uniform mat4 to_clip;
uniform vec3 eye;
uniform vec3 subject_color;

out vec3 from_eye;
out vec3 normal;
out vec3 surface;  // Metres from the instance's centre, along its own axes.
out vec4 vertex_color;
out vec2 uv;
flat out float handedness;
flat out float face_opacity;
flat out vec4 line_color;
flat out vec2 chequer_and_glow;

const uint OCCUPIED = 1u, SUBJECT = 2u, OUTLINED = 8u;

vec4 floats(int texel) { return uintBitsToFloat(texelFetch(instances, int(row) * 5 + texel)); }

void main() {
    uvec4 record = texelFetch(instances, int(row) * 5 + 4);
    mat4x3 to_world = transpose(mat3x4(floats(0), floats(1), floats(2)));
    vec3 position = position_and_lift.xyz;
    position.y += position_and_lift.w * uintBitsToFloat(record.x);
    vec3 world = to_world * vec4(position, 1.0);
    gl_Position = int(record.w) > sorted_at ? vec4(2.0, 2.0, 2.0, 1.0) : to_clip * vec4(world, 1.0);

    vec3 x = to_world[0], y = to_world[1], z = to_world[2];
    normal = mat3(cross(y, z), cross(z, x), cross(x, y)) * model_normal;
    handedness = dot(cross(x, y), z);
    uv = model_uv;
    from_eye = world - eye;
    surface = position * vec3(length(x), length(y), length(z));

    vec4 albedo = texelFetch(materials, int(record.y) * 2);
    // Edge opacity, own colour, chequered and lights up.
    vec4 options = texelFetch(materials, int(record.y) * 2 + 1);
    if ((record.z & SUBJECT) != 0u) albedo.rgb = subject_color;
    vec4 own = floats(3);
    if (own.r < 0.0) own.rgb = model_color.rgb;
    vec4 face_color = options.y > 0.0 ? vec4(own.rgb, own.a * albedo.a) : albedo;
    float glow = (record.z & OCCUPIED) != 0u ? options.w : 0.0;
    // A solid face has dark edges, and anything else has edges of its overlay's colour.
    bool solid = albedo.a == 1.0 && options.w == 0.0;
    line_color = vec4(solid ? face_color.rgb * 0.3 : mix(albedo.rgb, vec3(1.0), glow * 0.7), options.x);
    if ((record.z & OUTLINED) != 0u && face_color.a < 1.0) face_color.a = glow = 0.0;
    chequer_and_glow = vec2(options.z, glow);
    vertex_color = vec4(face_color.rgb, model_color.a);
    face_opacity = face_color.a;
}
