/* A vertex or fragment shader is compiled as a pipeline library, so it needs no partner. */
#include "pipeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define INFO(name) .sType = VK_STRUCTURE_TYPE_##name

enum {
    MAX_SETS = 8,
    MAX_BINDINGS = 256,
    PUSH_BYTES = 256
};

typedef struct layout {
    VkDescriptorSetLayout sets[MAX_SETS];
    VkPipelineLayout whole;
} layout;

/* Mesa's drivers compile whatever they can, whether or not its feature was asked for. */
static VkDevice open_device(void)
{
    VkApplicationInfo application = {INFO(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {INFO(INSTANCE_CREATE_INFO),
                                          .pApplicationInfo = &application};
    const char *extensions[] = {"VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library"};
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
        INFO(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT),
        .graphicsPipelineLibrary = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {INFO(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {
        INFO(DEVICE_CREATE_INFO),   .pNext = &libraries,
        .queueCreateInfoCount = 1,  .pQueueCreateInfos = &queue,
        .enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions};
    VkInstance instance;
    VkPhysicalDevice gpu;
    VkDevice device;
    uint32_t count = 1;
    if (vkCreateInstance(&instance_info, NULL, &instance) < 0 ||
        vkEnumeratePhysicalDevices(instance, &count, &gpu) < 0 || !count ||
        vkCreateDevice(gpu, &device_info, NULL, &device) < 0) {
        fputs("bench-runner: no Vulkan device has graphics pipeline libraries\n", stderr);
        return VK_NULL_HANDLE;
    }
    return device;
}

static bool create_layout(VkDevice device, VkShaderStageFlags stage, char *fields, layout *result)
{
    VkDescriptorSetLayoutBinding bindings[MAX_SETS][MAX_BINDINGS];
    uint32_t counts[MAX_SETS] = {0};
    for (char *text; (text = strsep(&fields, "\t"));) {
        uint32_t set = (uint32_t)strtoul(text, &text, 10), numbers[3];
        if (set >= MAX_SETS || counts[set] == MAX_BINDINGS)
            return false;
        for (int i = 0; i < 3; i++)
            numbers[i] = (uint32_t)strtoul(text + 1, &text, 10);
        bindings[set][counts[set]++] = (VkDescriptorSetLayoutBinding){
            numbers[0], (VkDescriptorType)numbers[1], numbers[2], stage, NULL};
    }
    for (int set = 0; set < MAX_SETS; set++) {
        VkDescriptorSetLayoutCreateInfo info = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                .bindingCount = counts[set],
                                                .pBindings = bindings[set]};
        if (vkCreateDescriptorSetLayout(device, &info, NULL, &result->sets[set]) < 0)
            return false;
    }
    VkPipelineLayoutCreateInfo info = {
        INFO(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = MAX_SETS, .pSetLayouts = result->sets,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){stage, 0, PUSH_BYTES}};
    return vkCreatePipelineLayout(device, &info, NULL, &result->whole) == VK_SUCCESS;
}

static VkResult create_library(VkDevice device, const VkPipelineShaderStageCreateInfo *stage,
                               VkPipelineLayout pipeline_layout, VkPipeline *result)
{
    VkGraphicsPipelineLibraryCreateInfoEXT part = {
        INFO(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
        .pNext = &(VkPipelineRenderingCreateInfo){INFO(PIPELINE_RENDERING_CREATE_INFO)},
        .flags = stage->stage == VK_SHADER_STAGE_FRAGMENT_BIT
                     ? VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT
                     : VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT};
    const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
                                      VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT};
    VkGraphicsPipelineCreateInfo info = {
        INFO(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = &part,
        .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
        .stageCount = 1,
        .pStages = stage,
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){INFO(PIPELINE_VIEWPORT_STATE_CREATE_INFO)},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                INFO(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){INFO(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pDepthStencilState = &(
            VkPipelineDepthStencilStateCreateInfo){INFO(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)},
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){INFO(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                                .dynamicStateCount = 2, .pDynamicStates = dynamic},
        .layout = pipeline_layout};
    return vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, result);
}

static VkResult create_pipeline(VkDevice device, const VkPipelineShaderStageCreateInfo *stage,
                                VkPipelineLayout pipeline_layout, VkPipeline *result)
{
    if (stage->stage != VK_SHADER_STAGE_COMPUTE_BIT)
        return create_library(device, stage, pipeline_layout, result);
    VkComputePipelineCreateInfo info = {INFO(COMPUTE_PIPELINE_CREATE_INFO), .stage = *stage,
                                        .layout = pipeline_layout};
    return vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, result);
}

bool bench_compile_pipeline(const uint32_t *words, size_t size, char *fields, double *seconds)
{
    static VkDevice device;
    if (!device && !(device = open_device()))
        return false;
    VkPipelineShaderStageCreateInfo stage = {INFO(PIPELINE_SHADER_STAGE_CREATE_INFO)};
    stage.stage = (VkShaderStageFlagBits)strtoul(strsep(&fields, "\t"), NULL, 10);
    stage.pName = strsep(&fields, "\t");
    layout made = {0};
    VkPipeline pipeline = VK_NULL_HANDLE;
    bool done = stage.pName && create_layout(device, stage.stage, fields, &made);

    double start = bench_cpu_seconds();
    VkShaderModuleCreateInfo module = {INFO(SHADER_MODULE_CREATE_INFO), .codeSize = size,
                                       .pCode = words};
    done = done && vkCreateShaderModule(device, &module, NULL, &stage.module) == VK_SUCCESS &&
           create_pipeline(device, &stage, made.whole, &pipeline) == VK_SUCCESS;
    *seconds = bench_cpu_seconds() - start;

    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyShaderModule(device, stage.module, NULL);
    vkDestroyPipelineLayout(device, made.whole, NULL);
    for (int set = 0; set < MAX_SETS; set++)
        vkDestroyDescriptorSetLayout(device, made.sets[set], NULL);
    return done;
}
