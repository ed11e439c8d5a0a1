// An Arm NN application for tests: a convolution, an activation and a pooling layer.
// usage: network INFERENCES [RUNTIMES]. Builds with Arm NN 20.08 and 23.08.
#include <armnn/ArmNN.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

using namespace armnn;

namespace
{
constexpr unsigned side = 16, depth = 8;

TensorInfo image(unsigned width)
{
	return TensorInfo({ 1, width, width, depth }, DataType::Float32);
}

IConnectableLayer *add_convolution(INetwork &network, const std::vector<float> &weights)
{
	Convolution2dDescriptor shape;
	shape.m_StrideX = shape.m_StrideY = 1;
	shape.m_DataLayout = DataLayout::NHWC;
	TensorInfo info({ depth, 5, 5, depth }, DataType::Float32);
#if ARMNN_MAJOR_VERSION < 30
	return network.AddConvolution2dLayer(shape, ConstTensor(info, weights), EmptyOptional(),
					     "convolve");
#else
	info.SetConstant();
	IConnectableLayer *layer = network.AddConvolution2dLayer(shape, "convolve");
	IOutputSlot &constant =
		network.AddConstantLayer(ConstTensor(info, weights), "weights")->GetOutputSlot(0);
	constant.SetTensorInfo(info);
	constant.Connect(layer->GetInputSlot(1));
	return layer;
#endif
}

INetworkPtr build()
{
	INetworkPtr network = INetwork::Create();
	ActivationDescriptor curve;
	curve.m_Function = ActivationFunction::Sigmoid;
	Pooling2dDescriptor window;
	window.m_PoolWidth = window.m_PoolHeight = window.m_StrideX = window.m_StrideY = 2;
	window.m_DataLayout = DataLayout::NHWC;
	IConnectableLayer *layers[] = {
		network->AddInputLayer(0, "pixels"),
		add_convolution(*network, std::vector<float>(depth * 5 * 5 * depth, 0.01f)),
		network->AddActivationLayer(curve, "squash"),
		network->AddPooling2dLayer(window, "shrink"),
		network->AddOutputLayer(0, "result"),
	};
	const unsigned widths[] = { side, side - 4, side - 4, (side - 4) / 2 };
	for (unsigned i = 0; i < 4; i++) {
		layers[i]->GetOutputSlot(0).SetTensorInfo(image(widths[i]));
		layers[i]->GetOutputSlot(0).Connect(layers[i + 1]->GetInputSlot(0));
	}
	return network;
}

bool infer(IRuntime &runtime, long count)
{
	NetworkId id;
	if (runtime.LoadNetwork(id, Optimize(*build(), { Compute::CpuRef },
					     runtime.GetDeviceSpec())) != Status::Success)
		return false;
	std::vector<float> in(side * side * depth, 1.0f), out(in.size());
	TensorInfo input = runtime.GetInputTensorInfo(id, 0);
#if ARMNN_MAJOR_VERSION >= 30
	input.SetConstant();
#endif
	std::puts("loaded");
	std::fflush(stdout);
	std::chrono::duration<double> taken{};
	for (long i = 0; i < count; i++) {
		// On a busy machine the runtime's sender needs a turn, or its buffers run out.
		std::this_thread::sleep_for(std::chrono::milliseconds(2));
		auto start = std::chrono::steady_clock::now();
		if (runtime.EnqueueWorkload(id, { { 0, ConstTensor(input, in.data()) } },
					    { { 0, Tensor(runtime.GetOutputTensorInfo(id, 0),
							  out.data()) } }) != Status::Success)
			return false;
		taken += std::chrono::steady_clock::now() - start;
	}
	std::printf("finished %ld inferences in %.4f s\n", count, taken.count());
	return true;
}
} // namespace

int main(int argc, char **argv)
{
	IRuntime::CreationOptions options;
	options.m_ProfilingOptions.m_EnableProfiling = true;
	options.m_ProfilingOptions.m_TimelineEnabled = !std::getenv("TIMELINE_OFF");
	for (long runtimes = argc > 2 ? std::atol(argv[2]) : 1; runtimes > 0; runtimes--)
		if (!infer(*IRuntime::Create(options), argc > 1 ? std::atol(argv[1]) : 10))
			return 1;
	return 0;
}
