// One vertex of one piece. The piece's record and its look's paint are fetched by number.
layout(location = 0) in vec4 position_and_lift;
layout(location = 1) in vec3 model_normal;
layout(location = 2) in vec3 model_color;
layout(location = 3) in uint row;

uniform usamplerBuffer pieces;  // RECORD in piece_table.py
uniform samplerBuffer paints;   // Paint in palette.py
uniform int sorted_at;          // A piece that changed after this revision is in another batch.
uniform mat4 to_clip;
uniform vec3 eye;
uniform vec3 subject_color;

out vec3 from_eye;
out vec3 normal;
out vec3 surface;  // Metres from the piece's centre, along its own axes.
flat out vec4 face_color;
flat out vec4 line_color;
flat out vec2 chequer_and_glow;

const uint OCCUPIED = 1u, SUBJECT = 2u;

vec4 floats(int texel) { return uintBitsToFloat(texelFetch(pieces, int(row) * 5 + texel)); }

void main() {
    uvec4 record = texelFetch(pieces, int(row) * 5 + 4);
    mat4x3 to_world = transpose(mat3x4(floats(0), floats(1), floats(2)));
    vec3 position = position_and_lift.xyz;
    position.y += position_and_lift.w * uintBitsToFloat(record.x);
    vec3 world = to_world * vec4(position, 1.0);
    gl_Position = int(record.w) > sorted_at ? vec4(2.0, 2.0, 2.0, 1.0) : to_clip * vec4(world, 1.0);

    vec3 x = to_world[0], y = to_world[1], z = to_world[2];
    normal = mat3(cross(y, z), cross(z, x), cross(x, y)) * model_normal;
    from_eye = world - eye;
    surface = position * vec3(length(x), length(y), length(z));

    vec4 paint = texelFetch(paints, int(record.y) * 2);
    vec4 manner = texelFetch(paints, int(record.y) * 2 + 1);
    if ((record.z & SUBJECT) != 0u) paint.rgb = subject_color;
    vec4 own = floats(3);
    if (own.r < 0.0) own.rgb = model_color;
    face_color = manner.y > 0.0 ? vec4(own.rgb, own.a * paint.a) : paint;
    float glow = (record.z & OCCUPIED) != 0u ? manner.w : 0.0;
    // A solid face has dark edges, and anything else has edges of its overlay's colour.
    bool solid = paint.a == 1.0 && manner.w == 0.0;
    line_color = vec4(solid ? face_color.rgb * 0.3 : mix(paint.rgb, vec3(1.0), glow * 0.7), manner.x);
    chequer_and_glow = vec2(manner.z, glow);
}
