// Templates, lambdas and a local class, for deep inlining.
#include <algorithm>
#include <cstdio>
#include <vector>

namespace shop
{
struct order {
	int price;
	bool operator<(const order &other) const
	{
		return price < other.price;
	}
};

__attribute__((noinline)) int median(std::vector<order> orders)
{
	struct local {
		static __attribute__((noinline)) int pick(std::vector<order> &all)
		{
			return all.at(all.size() / 2).price;
		}
	};
	std::sort(orders.begin(), orders.end());
	std::stable_sort(orders.begin(), orders.end(),
			 [](const order &a, const order &b) { return a.price % 7 < b.price % 7; });
	return local::pick(orders);
}
} // namespace shop

int main(int argc, char **)
{
	std::vector<shop::order> orders;
	for (int i = 0; i < argc * 100; i++)
		orders.push_back({ i * 7919 % 101 });
	std::printf("%d\n", shop::median(orders));
}
