// The one unit that defines shop::Named: the others only declare it.
namespace shop
{
struct Named {
	const char *label;
	virtual ~Named();
};

Named::~Named()
{
}
} // namespace shop
