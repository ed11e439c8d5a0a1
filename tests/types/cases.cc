// C++ cases for score.py.
#include <memory>
#include <vector>

namespace shop
{
struct Named {
	const char *label;
	virtual ~Named();
};

struct Priced {
	long cents;
};

class Item : public Named, public Priced
{
      public:
	long stock;
	virtual long worth() const;
};

long Item::worth() const
{
	return cents; // =cents
}

template <class T> struct Shelf {
	int height;
	T *front;
};
} // namespace shop

long second_base(const shop::Item &item)
{
	return item.cents; // =cents
}

long by_template(shop::Shelf<shop::Item> &shelf)
{
	return shelf.front->stock; // =stock front
}

long in_vector(std::vector<shop::Priced> &prices, long i)
{
	return prices[i].cents; // =cents _M_start
}

long in_unique(const std::unique_ptr<shop::Item> &item)
{
	return item->stock; // =stock _M_head_impl
}

const char *defined_elsewhere(const shop::Item &item)
{
	return item.label; // =label
}
