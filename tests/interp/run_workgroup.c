/* Runs one workgroup of a compute module with two storage buffers, on a Vulkan driver.
 *
 *   run_workgroup MODULE [SPEC_ID=VALUE...] < binding0 > binding1 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum {
    BUFFER_BYTES = 65536,
    MAX_SPECS = 16
};

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call)                                                                                \
    do {                                                                                           \
        if ((call) < 0) {                                                                          \
            fputs("failed: " #call "\n", stderr);                                                  \
            exit(2);                                                                               \
        }                                                                                          \
    } while (0)

/* The first device, with every feature that it has. */
static VkDevice open_device(void)
{
    VkApplicationInfo app = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstance instance;
    CHECK(vkCreateInstance(
        &(VkInstanceCreateInfo){TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &app}, NULL,
        &instance));
    VkPhysicalDevice gpu;
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu));

    VkPhysicalDeviceVulkan13Features v13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
    VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                            .pNext = &v13};
    VkPhysicalDeviceVulkan11Features v11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                            .pNext = &v12};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v11};
    vkGetPhysicalDeviceFeatures2(gpu, &features);

    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &features,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkDevice device;
    CHECK(vkCreateDevice(gpu, &info, NULL, &device));
    return device;
}

/* A mapped buffer filled with 0xcd, bound at `binding`. lavapipe's one memory type is host visible.
 */
static void *bind_buffer(VkDevice device, VkDescriptorSet set, uint32_t binding)
{
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *bytes;
    CHECK(vkCreateBuffer(device,
                         &(VkBufferCreateInfo){TYPE(BUFFER_CREATE_INFO), .size = BUFFER_BYTES,
                                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT},
                         NULL, &buffer));
    CHECK(vkAllocateMemory(
        device, &(VkMemoryAllocateInfo){TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = BUFFER_BYTES},
        NULL, &memory));
    CHECK(vkBindBufferMemory(device, buffer, memory, 0));
    CHECK(vkMapMemory(device, memory, 0, BUFFER_BYTES, 0, &bytes));
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                  .dstSet = set,
                                  .dstBinding = binding,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo =
                                      &(VkDescriptorBufferInfo){buffer, 0, BUFFER_BYTES}};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return memset(bytes, 0xcd, BUFFER_BYTES);
}

static VkDescriptorSet make_set(VkDevice device, VkPipelineLayout *layout)
{
    VkDescriptorSetLayoutBinding bindings[2];
    for (uint32_t i = 0; i < 2; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    CHECK(vkCreateDescriptorSetLayout(
        device,
        &(VkDescriptorSetLayoutCreateInfo){TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                           .bindingCount = 2, .pBindings = bindings},
        NULL, &set_layout));
    CHECK(vkCreatePipelineLayout(device,
                                 &(VkPipelineLayoutCreateInfo){TYPE(PIPELINE_LAYOUT_CREATE_INFO),
                                                               .setLayoutCount = 1,
                                                               .pSetLayouts = &set_layout},
                                 NULL, layout));
    CHECK(vkCreateDescriptorPool(
        device,
        &(VkDescriptorPoolCreateInfo){
            TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1,
            .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2}},
        NULL, &pool));
    CHECK(vkAllocateDescriptorSets(
        device,
        &(VkDescriptorSetAllocateInfo){TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = pool,
                                       .descriptorSetCount = 1, .pSetLayouts = &set_layout},
        &set));
    return set;
}

static VkPipeline make_pipeline(VkDevice device, VkPipelineLayout layout, const char *path,
                                char **specs, uint32_t spec_count)
{
    static uint32_t code[1 << 22];
    FILE *file = fopen(path, "rb");
    CHECK(file && spec_count <= MAX_SPECS ? 0 : -1);
    size_t size = fread(code, 1, sizeof code, file);
    fclose(file);
    VkShaderModule module;
    CHECK(vkCreateShaderModule(device,
                               &(VkShaderModuleCreateInfo){TYPE(SHADER_MODULE_CREATE_INFO),
                                                           .codeSize = size, .pCode = code},
                               NULL, &module));

    VkSpecializationMapEntry entries[MAX_SPECS];
    uint32_t values[MAX_SPECS];
    for (uint32_t i = 0; i < spec_count; i++) {
        entries[i] = (VkSpecializationMapEntry){.offset = 4 * i, .size = 4};
        CHECK(sscanf(specs[i], "%u=%u", &entries[i].constantID, &values[i]) - 2);
    }
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module, .pName = "main",
                  .pSpecializationInfo =
                      &(VkSpecializationInfo){spec_count, entries, 4 * spec_count, values}}};
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

static void dispatch(VkDevice device, VkPipeline pipeline, VkPipelineLayout layout,
                     VkDescriptorSet set)
{
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkQueue queue;
    CHECK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)},
                              NULL, &pool));
    CHECK(vkAllocateCommandBuffers(
        device,
        &(VkCommandBufferAllocateInfo){TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = pool,
                                       .commandBufferCount = 1},
        &commands));
    CHECK(vkBeginCommandBuffer(commands,
                               &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
    CHECK(vkEndCommandBuffer(commands));
    vkGetDeviceQueue(device, 0, 0, &queue);
    CHECK(vkQueueSubmit(
        queue, 1,
        &(VkSubmitInfo){TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands},
        VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
}

int main(int argc, char **argv)
{
    CHECK(argc - 2);
    VkDevice device = open_device();
    VkPipelineLayout layout;
    VkDescriptorSet set = make_set(device, &layout);
    void *input = bind_buffer(device, set, 0), *output = bind_buffer(device, set, 1);
    CHECK(fread(input, 1, BUFFER_BYTES, stdin) ? 0 : -1);
    dispatch(device, make_pipeline(device, layout, argv[1], argv + 2, (uint32_t)argc - 2), layout,
             set);
    fwrite(output, 1, BUFFER_BYTES, stdout);
    fflush(stdout);
    _Exit(0); /* skips the driver's slow teardown */
}
