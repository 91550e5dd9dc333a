#version 450
#extension GL_EXT_device_group : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_ARB_shader_stencil_export : require
// A pixel sees through a derivative whether its neighbour has been demoted.
layout(location = 0) in vec2 at;
layout(location = 0) out vec3 seen;

void main()
{
    seen.x = dFdxFine(float(helperInvocationEXT()));
    seen.y = 0.0;
    for (int trip = 0; trip < 2 + int(at.y > 1e30); trip++) {
        seen.y += dFdxFine(float(helperInvocationEXT()));
        if ((int(gl_FragCoord.x) & 1) == trip + 1)
            demote;
    }
    seen.z = dFdxFine(float(helperInvocationEXT()));
    gl_FragStencilRefARB = int(gl_FragCoord.y) + gl_DeviceIndex;
}
